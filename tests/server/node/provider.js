// An identity provider on loopback. Any password works, and the name "ada+ml+staff" is Ada in the groups ml and staff.
// Arguments: its port, the client's redirect address, and the client's secret.
import Provider from "oidc-provider";

const [port, redirect, secret] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "courselens", client_secret: secret, redirect_uris: [redirect] }],
  claims: { openid: ["sub"], profile: ["name", "login", "groups"] },
  pkce: { required: () => true },
  findAccount(_, id) {
    const [login, ...groups] = id.split("+");
    return { accountId: id, claims: () => ({ sub: id, login, name: login.toUpperCase(), groups }) };
  },
});
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import .*/g, ""); // a font on another host
});
provider.listen(Number(port), "127.0.0.1");
