multiclass_gmm:
  title: Truncation among three classes
  paper: Figure 9
  caption: &joint_logits >-
    {{ source }}, with {{ counts }} training rows of {{ classes }}; n = {{ n }}, d = {{ d }}. Softmax
    regression with C = {{ C }}{% if mu is defined %}, on random means of length {{ mu }}{% else %}, on
    whitened features{% endif %}. Each panel shows how far a class's own logit leads the other two.
    Dots are training rows, and the dashed ellipses are Gaussian contours of the test rows. A row is
    classified rightly where both leads are positive.
    {% if limit_errors is defined %}The conjectured limit for many classes gives the errors
    {{ limit_errors | map("percent") | join(", ") }}.{% endif %}
    {% if "microsoft/resnet-18" in source %}The paper's ResNet was trained on CIFAR-10, and this one on
    ImageNet.{% endif %}
multiclass_cifar:
  title: Truncation among three CIFAR-10 classes
  paper: Figure 9
  caption: *joint_logits
