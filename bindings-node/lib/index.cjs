"use strict";

const { isMainThread } = require("node:worker_threads");

const { addon } = require("./native.cjs");
const { Session } = require("./session.cjs");
const { WellwornError, checked, encode } = require("./wire.cjs");

// Sessions belong to the process, so a worker's exit must not close them all.
if (isMainThread) process.on("exit", addon.closeAll);

const version = addon.version();

function tools() {
  return JSON.parse(checked(addon.tools));
}

/** @param {unknown} result */
function modelText(result) {
  return checked(() => addon.modelText(encode(result)));
}

module.exports = { Session, WellwornError, modelText, tools, version };
