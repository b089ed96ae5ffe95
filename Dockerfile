FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp && npm install --global --prefix /opt/yesonce /tmp/yesonce-*.tgz

FROM node:24-bookworm-slim
COPY --from=build /opt/yesonce /opt/yesonce
ENV PATH=/opt/yesonce/bin:$PATH
RUN install -d -o node -g node -m 700 /data
USER node
# Holds yesonce.yaml, which must say `listen: 0.0.0.0:7400`, and the audit key.
WORKDIR /data
VOLUME /data
EXPOSE 7400
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7400/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["yesonce"]
CMD ["serve"]
