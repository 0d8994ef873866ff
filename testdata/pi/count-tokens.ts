// Prints how many o200k_base tokens its standard input has.
import { text } from "node:stream/consumers";
import { Tiktoken } from "js-tiktoken/lite";
import ranks from "js-tiktoken/ranks/o200k_base";

console.log(new Tiktoken(ranks).encode(await text(process.stdin)).length);
