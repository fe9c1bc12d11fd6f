"""Times the SimPy version of a study in examples/.

usage: studies.py clinic|job_shop|stock_policy RUNS
Prints nanoseconds per run, and the mean of each figure.
"""
import importlib
import random
import sys
import time
from statistics import fmean

if __name__ == "__main__":
    study = importlib.import_module(f"simpy_{sys.argv[1]}")
    random.seed(1)
    start = time.process_time()
    runs = [study.run() for _ in range(int(sys.argv[2]))]
    means = " ".join(f"{name}={fmean(run[name] for run in runs):.4f}" for name in runs[0])
    print(f"ns={(time.process_time() - start) / len(runs) * 1e9:.0f} {means}")
