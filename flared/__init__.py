"""Solar flare forecasts. Plugin authors import what they need from here."""
