#!/usr/bin/env node
import { become } from "dynaferry/java";
import { appCommand } from "./app";

become(() => appCommand(process.argv.slice(2)));
