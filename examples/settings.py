from dataclasses import dataclass


@dataclass
class OptimizerSettings:
    lr: float = 0.01


@dataclass
class Settings:
    epochs: int = 3
    optimizer: OptimizerSettings = OptimizerSettings()
