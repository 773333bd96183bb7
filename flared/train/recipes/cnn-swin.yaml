description: Swin-T on the line-of-sight field
method: cnn
architecture: swin
input: {field: line-of-sight, size: 224}
schedule: {learning_rate: 0.0001}
