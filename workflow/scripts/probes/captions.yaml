probe_layers:
  title: A probe on every layer
  caption: >-
    {{ data.source }}. Each of {{ data.layers }} layers has {{ data.d }} features, and layer 0 is the
    embedding. In each of {{ runs }} splits, the probes learn from {{ data.counts[0] }} {{ data.classes[0] }}
    and {{ data.counts[1] }} {{ data.classes[1] }} rows, and are tested on {{ data.test_rows }} others.
    Left: mean errors with 95% intervals. Right: the layer with the least left-out error was partly lucky,
    so that error is too low for it. The corrected error and the blend's leave each row out of the choice too.
