name: shop
profile: not_the_gates
vars:
  window_days: 1
models:
  shop:
    +meta: {team: sales}
