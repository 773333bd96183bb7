description: ResNet-18 on the vertical field 7.3 Mm up
method: cnn
architecture: resnet18
