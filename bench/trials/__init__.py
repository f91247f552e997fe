"""For each job, requests of any size with a check of their answers."""
