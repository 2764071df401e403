from ray.air import Checkpoint, session


class Counter:
    def __init__(self, step, **ignored):
        self.step, self.total = step, 0
        self.load()

    def load(self):
        if (checkpoint := session.get_checkpoint()) is not None:
            self.total = checkpoint.to_dict()["total"]

    def advance(self):
        self.total += self.step
        state = Checkpoint.from_dict({"total": self.total})
        session.report({"total": self.total}, checkpoint=state)
