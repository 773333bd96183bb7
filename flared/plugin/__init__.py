"""Hooks, the interfaces behind them, and discovery."""
