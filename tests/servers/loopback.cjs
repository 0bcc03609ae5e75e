// Preloaded into server-everything, which would listen on a fixed port of every interface.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`listening on ${this.address().port}`));
};
