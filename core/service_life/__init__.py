"""Service life: the time until chloride starts corrosion, after fib Bulletin 34 or Life-365."""
