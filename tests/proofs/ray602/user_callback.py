from ray.train import RunConfig, UserCallback


class PrintMetrics(UserCallback):
    def after_report(self, run_context, metrics, checkpoint):
        print(metrics)


RunConfig(callbacks=[PrintMetrics()])
