# An (s, S) policy: once the stock and what is on order fall to s, order up to S. Customers take one item each, so
# that is after every S - s of them. They wait for what is short.
duration: 3650d
runs: 20
parameters: {s: 20, S: 60, lead_time: 2d}
variables: {stock: S, short: 0}
processes:
  shop:
    start: 0
    steps:
      - loop:
          - repeat: S - s
            do: [wait: exponential(1d / 10), set: {stock: stock - 1, short: "max(-stock, 0)"}]
          - spawn: delivery
  delivery:
    steps: [tally: {orders: S - s}, wait: lead_time, set: {stock: stock + S - s, short: "max(-stock, 0)"}]
results:
  on_hand: stock.mean + short.mean
  daily_cost: 0.5 * on_hand + 5 * short.mean + 32 * orders.rate * 1d
