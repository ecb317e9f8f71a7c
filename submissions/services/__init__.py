"""Every change, each in one transaction: lock, ask policy, write, audit, queue mail."""
