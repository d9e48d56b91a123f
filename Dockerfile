# The image holds the file that `npm pack` makes, with the lockfile's versions of its dependencies.
FROM node:24-slim AS package
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && mkdir /packed && npm pack --pack-destination /packed \
    && cp package.json package-lock.json /packed

FROM node:24-slim
WORKDIR /app
# Unpacked by hand: `npm install` would take the newest version that each range allows.
RUN --mount=type=bind,from=package,source=/packed,target=/packed \
    --mount=type=cache,target=/root/.npm \
    cp /packed/package.json /packed/package-lock.json . \
    && npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
    && rm package.json package-lock.json \
    && mkdir node_modules/ballast \
    && tar -xzf /packed/*.tgz -C node_modules/ballast --strip-components=1 --no-same-owner \
    && ln -s ../ballast/launcher/ballast.js node_modules/.bin/ballast
RUN install -d -o node -g node -m 700 /data
ENV PATH=/app/node_modules/.bin:$PATH \
    NODE_ENV=production \
    HOST=0.0.0.0 \
    PORT=4000 \
    BALLAST_DATA_DIR=/data
VOLUME /data
USER node
EXPOSE 4000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
# No shell and no npx, so that SIGTERM reaches the server.
ENTRYPOINT ["ballast"]
CMD ["serve"]
