"""Estimators: fitted by scikit-learn or torch, and exported as ONNX graphs."""
