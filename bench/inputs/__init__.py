"""Synthetic inputs, and the mathematics that checks answers to them."""
