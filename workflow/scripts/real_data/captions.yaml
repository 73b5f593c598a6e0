real_rebalancing:
  title: Rebalancing the margin on stimulated T cells (ifnb)
  caption: >-
    {% import "real_data/sentences.jinja" as say with context %}
    {{ say.design() }} {{ say.max_margin() }} {{ say.against_tau() }} {{ say.against_pi() }}
