"""The Tsetlin Machine's part of the offline page: what it holds, and the scripts that show it."""
