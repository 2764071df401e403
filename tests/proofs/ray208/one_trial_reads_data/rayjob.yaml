kind: RayJob
spec:
  entrypoint: python main.py
  rayClusterSpec:
    headGroupSpec:
      template: &pod
        spec:
          containers:
            - resources: {limits: {cpu: 1, nvidia.com/gpu: 1}}
    workerGroupSpecs:
      - {groupName: second, replicas: 1, template: *pod}
