"""History from NOAA's and JSOC's public archives."""
