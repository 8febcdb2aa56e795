name: books
timezone: Europe/London
holidays: [2026-12-25]
generate:
  start: 2026-06-01
  shares: {shops: 1}
budget: {monthly: 200, currency: USD, alerts: [100, 190], kill_at: 190}
environments:
  dev:
    storage: books
    subscription: 00000000-0000-0000-0000-000000000000
    recipients: ops@example.com
    teardown: true
    export: false
    pulls: {books: 1h}
