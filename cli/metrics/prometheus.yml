# Scrapes `gpuc metrics`. List one target for each machine.
scrape_configs:
  - job_name: gpuc
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:9487"]
