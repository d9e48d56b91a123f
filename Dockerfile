# The image holds the file that `npm pack` makes, installed as any user would install it.
FROM node:24-slim AS package
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && mkdir /packed && npm pack --pack-destination /packed

FROM node:24-slim
WORKDIR /app
RUN --mount=type=bind,from=package,source=/packed,target=/packed \
    npm install --omit=dev --ignore-scripts --no-audit --no-fund /packed/*.tgz \
    && npm cache clean --force \
    && install -d -o node -g node -m 700 /data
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
