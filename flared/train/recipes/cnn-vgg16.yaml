description: VGG-16 on the line-of-sight field
method: cnn
architecture: vgg16
input: {field: line-of-sight, size: 224}
schedule: {learning_rate: 0.0001}
