"""Mutation testing for a gate: inject faults into its predictions, and run its rules on the results."""
