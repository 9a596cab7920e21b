"""Rules of thumb: fitted from forks, written as a strategy file, and played."""
