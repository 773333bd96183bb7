"""History as OpenMetrics files, under the names and labels of the live metrics."""
