# From the repository's root: docker build -f deploy/Dockerfile -t REGISTRY/kube-troupe:0.1.0 .
# `troupe build` writes the same base: see src/cli/operator/manifests.ts.
ARG NODE_IMAGE=node:24.16.0-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
COPY actors actors
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM ${NODE_IMAGE}
# It has the checkout's mode, which may let only its owner read it.
COPY --from=build --chown=65532:65532 /app/package.json /app/package.json
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
USER 65532:65532
EXPOSE 8086
ENTRYPOINT ["node", "/app/dist/troupe.js"]
CMD ["run", "--listen=:8086"]
