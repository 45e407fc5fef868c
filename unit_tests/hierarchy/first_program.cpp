#include "manual/mirror/first_program.inc"
