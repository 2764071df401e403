import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)
ARGS = parser.parse_known_args()[0]
