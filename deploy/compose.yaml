# docker compose -f deploy/compose.yaml up -d
name: robosolve
services:
  robosolve:
    build: ..
    image: robosolve
    restart: unless-stopped
    ports:
      - "127.0.0.1:8080:8080" # this machine only; set up TLS before you widen it
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 40s # longer than --drain
volumes:
  data:
