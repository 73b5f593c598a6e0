multiclass_gmm:
  title: Truncation among three classes
  paper: Figure 9
  caption: &joint_logits >-
    {{ source }}, with {{ counts }} training rows of {{ classes }}; n = {{ n }}, d = {{ d }}. Softmax
    regression with C = {{ C }}{% if mu is defined %}, on random means of length {{ mu }}{% else %}, on
    whitened features{% endif %}. Each panel shows how far a class's own logit leads the other two.
    Test rows fill an ellipse; training rows are pushed into a corner.
    {% if limit_errors is defined %}The conjectured limit for many classes gives the errors
    {{ limit_errors | map("percent") | join(", ") }}.{% endif %}
    {% if "resnet" in source %}The paper's ResNet was trained on CIFAR-10; microsoft/resnet-18 was
    trained on ImageNet.{% endif %}
multiclass_cifar:
  title: Truncation among three CIFAR-10 classes
  paper: Figure 9
  caption: *joint_logits
