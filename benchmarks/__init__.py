"""Speed and memory, as ratios from one run, on data made here. Each module has `measure(scratch)`."""
