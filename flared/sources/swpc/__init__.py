"""The JSON files of NOAA's Space Weather Prediction Center."""
