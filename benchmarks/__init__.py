"""Measurements that need research data or a quiet machine. docs/benchmarks.md holds their results."""
