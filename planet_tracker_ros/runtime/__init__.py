"""PyTorch, ONNX Runtime and OpenVINO behind one interface."""
