/* gpuaas audit verify: checks the chain in a state directory, or has the service do it. */
#pragma once

int audit_verify_run(int argc, char **argv);
