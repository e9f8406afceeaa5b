// Runs oidc-provider with one client. It prints its address, reads the client's redirect URI, and
// serves until its input ends. Its own sign-in page takes any name.
const http = require("node:http");
const readline = require("node:readline");
const { pathToFileURL } = require("node:url");

const [client_id, client_secret] = process.argv.slice(2);
const server = http.createServer().listen(0, "127.0.0.1", () => {
  // Another site than the console's, as in real life.
  const issuer = `http://localhost:${server.address().port}`;
  console.log(issuer);
  const input = readline.createInterface(process.stdin).on("close", () => process.exit());
  input.once("line", async (redirectURI) => {
    const { Provider } = await import(pathToFileURL(require.resolve("oidc-provider")));
    const authentication = client_secret ? { client_secret } : { token_endpoint_auth_method: "none" };
    const provider = new Provider(issuer, {
      clients: [{ client_id, redirect_uris: [redirectURI], ...authentication }],
      pkce: { required: () => true },
      // A company asks no consent for its own apps.
      async loadExistingGrant({ oidc }) {
        const grant = new provider.Grant({ clientId: client_id, accountId: oidc.session.accountId });
        grant.addOIDCScope("openid profile email");
        await grant.save();
        return grant;
      },
    });
    server.on("request", provider.callback());
    console.log("ready");
  });
});
