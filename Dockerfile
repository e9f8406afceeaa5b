# Not run in CI.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION" && mkdir /empty

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/assent /assent
# The gateway passes large results through it.
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
ENV ASSENT_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["/assent"]
CMD ["serve"]
