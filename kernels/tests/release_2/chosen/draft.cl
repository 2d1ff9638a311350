This file is left out, so it need not compile.
