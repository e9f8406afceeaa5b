# Not run in CI.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/assent /assent
USER 65532:65532
ENV ASSENT_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["/assent"]
CMD ["serve"]
