ARG BASE=debian:12-slim

FROM ${BASE} AS build
COPY tools/packages/build.txt /tmp/build.txt
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs -a /tmp/build.txt \
        apt-get install -y --no-install-recommends
WORKDIR /source
COPY . .
RUN meson setup build -Dtests=disabled --strip \
    && meson install -C build \
    && tools/runtime-packages /usr/local/bin/robosolve >/tmp/runtime.txt

FROM ${BASE}
COPY --from=build /tmp/runtime.txt /tmp/runtime.txt
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs -a /tmp/runtime.txt \
        apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /tmp/runtime.txt \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin robosolve \
    && install -d -o robosolve -g robosolve -m 0700 /data
COPY --from=build /usr/local/bin/robosolve /usr/local/bin/robosolve
COPY --from=build /source/LICENSE /usr/local/share/doc/robosolve/LICENSE

USER 10001:10001
# Not loopback, so the first start writes an admin token to /data/admin.token.
ENV ROBOSOLVE_LISTEN=0.0.0.0:8080 ROBOSOLVE_DATA=/data
VOLUME /data
EXPOSE 8080
# The certificate, if there is one, is for another name than 127.0.0.1.
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD curl -fsSk --noproxy '*' "http${ROBOSOLVE_TLS_CERT:+s}://127.0.0.1:${ROBOSOLVE_LISTEN##*:}/healthz"
ENTRYPOINT ["robosolve"]
CMD ["serve"]
