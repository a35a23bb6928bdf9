#!/usr/bin/env node
"use strict";

const { addon } = require("./native.cjs");

process.exitCode = addon.command([process.execPath, __filename], ["wellworn", ...process.argv.slice(2)]);
