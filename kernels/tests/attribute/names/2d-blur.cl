#define value 1
#define queue 2
#define call 3
#define state 4
#define None 5
#define __PROGRAM 6
#define A 7
#define PI 3.14159265f
#define QUOTIENT (1.0f / 0.0f)

typedef struct { int type, self, camelCase, camel_case; } Option;
typedef struct { Option some; } Buffer;
typedef struct { int only; } Float4;
typedef union { int clone, set_clone; float4 lanes; } Result;
typedef enum { Ok, Err, OK } Default;

/* A comment is text, whatever it holds: [a link], <b>markup, and

       panic!("an indented block");

   ```
   panic!("a fenced block");
   ```
 */
__kernel void keywords(__global int *out, int in, int launch, int new, int self, int n, int N, int gen, Buffer box)
{
    out[0] = in; out[1] = launch; out[2] = new; out[3] = self; out[4] = n; out[5] = N; out[6] = gen;
    out[7] = box.some.type; out[8] = box.some.self; out[9] = box.some.camelCase; out[10] = box.some.camel_case;
}

__kernel void blur_rows(__global int *out) { *out = 1; }
__kernel void blurRows(__global int *out) { *out = 2; }
__kernel void twice(__global int *out) { *out = 3; }
__kernel void a0(__global int *out) { *out = 4; }
__kernel void some(__global int *out) { *out = 5; }
__kernel void no_arguments(void) {}
