"""Compare a model with the accepted ones in its baseline, and accept a new one."""
