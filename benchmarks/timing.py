"""What the benchmarks share: a clock, and Markdown tables."""

import time


def seconds(work, budget=0.25):
    """Return the best time of at least two calls, repeating quick ones until the budget is spent."""
    best, spent, calls = float("inf"), 0.0, 0
    while spent < budget or (calls < 2 and spent < 2):
        start = time.perf_counter()
        work()
        elapsed = time.perf_counter() - start
        best, spent, calls = min(best, elapsed), spent + elapsed, calls + 1
    return best


def cpu_seconds(works, items, rounds=5):
    """Return each work's best CPU time for an item. They take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for at, work in enumerate(works):
            start = time.process_time()
            for item in items:
                work(item)
            best[at] = min(best[at], (time.process_time() - start) / len(items))
    return best


def duration(value):
    unit, scale = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{value * scale:.3g} {unit}"


def header(*titles):
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
