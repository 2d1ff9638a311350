// Written by tests/attribute/layout/generator.rs.
typedef enum { SMALL_A, SMALL_B } Small;
typedef struct __attribute__((aligned(128))) { Small f0; Small f1; long f2; short8 f3[1][2] __attribute__((aligned(128))); } T0;
typedef struct __attribute__((aligned(1))) { float2 f0[2][5] __attribute__((aligned(2))); float f1; int f2; ulong16 f3[3]; long16 f4; } T1;
typedef struct __attribute__((aligned(8))) { char4 f0[3]; short16 f1[33] __attribute__((aligned(2))); } T2;
typedef struct __attribute__((aligned(16))) { double3 f0; } T3;
typedef struct { Small f0; T0 f1; ulong f2; ulong f3; char f4[2]; } T4;
typedef struct __attribute__((packed)) { T2 f0; long f1; } T5;
typedef union __attribute__((aligned(32))) { ushort2 f0; int f1; T3 f2; } T6;
typedef struct { ushort4 f0[1]; } T7;
typedef union { T4 f0; short f1; T5 f2; short f3; double3 f4[2]; T3 f5[2] __attribute__((packed)); } T8;
typedef struct __attribute__((packed)) { uchar f0[5] __attribute__((aligned(32))); float f1 __attribute__((packed)); } T9;
typedef struct __attribute__((aligned(128))) { float2 f0[33][3] __attribute__((packed)) __attribute__((aligned(2))); uchar f1; T6 f2[33]; ushort8 f3; T9 f4; } T10;
typedef union { uint16 f0[2]; T0 f1; } T11;
typedef union __attribute__((packed)) __attribute__((aligned(4))) { T1 f0 __attribute__((packed)); ushort8 f1; double8 f2; T1 f3[3]; T3 f4[3][5]; T5 f5[33]; } T12;
typedef struct { ulong16 f0; T7 f1[5]; short4 f2[2]; T7 f3 __attribute__((aligned(32))); double4 f4[3][3]; } T13;
typedef struct { char f0[33][3]; double3 f1; } T14;
typedef struct { float f0; char f1[2][3] __attribute__((packed)); double2 f2[2]; double f3; } T15;
typedef union { ulong f0; } T16;
typedef union { char16 f0; } T17;
typedef struct __attribute__((aligned(8))) { short3 f0[2][3]; uint f1[3][2] __attribute__((packed)); T5 f2[3] __attribute__((packed)); short f3[2]; } T18;
typedef struct { float16 f0[3] __attribute__((aligned(8))); ushort4 f1; } T19;
typedef struct __attribute__((aligned(32))) { T19 f0[3]; } T20;
typedef union { T5 f0[33]; } T21;
typedef struct { ulong f0[1]; ulong8 f1[5]; ushort f2; } T22;
typedef struct __attribute__((packed)) { char f0; uint f1; char3 f2[3]; T0 f3; } T23;
typedef struct { uint16 f0; char f1; ulong3 f2 __attribute__((packed)); float f3; } T24;
typedef struct __attribute__((packed)) { int f0[33]; uchar3 f1[33]; T19 f2; uchar f3[2][1]; ushort f4; } T25;
typedef struct __attribute__((aligned(16))) { T15 f0; uchar f1[5][3]; long f2 __attribute__((aligned(4))); } T26;
typedef union { int8 f0; } T27;
typedef struct { double f0; short16 f1[3]; uint f2[2]; } T28;
typedef struct { float f0[5][5]; double8 f1; double4 f2 __attribute__((aligned(64))); T16 f3; uint f4[1]; } T29;
typedef union __attribute__((aligned(4))) { ulong f0[1][2]; T13 f1; uint f2; uint8 f3; short3 f4[5]; } T30;
typedef struct { ulong f0[3]; ushort16 f1; T1 f2; double4 f3 __attribute__((packed)); float f4; } T31;
typedef struct __attribute__((aligned(64))) { ulong16 f0; short f1 __attribute__((packed)) __attribute__((aligned(32))); double16 f2[1]; ushort f3; } T32;
typedef struct { double8 f0; long2 f1[3]; long16 f2[1]; } T33;
typedef struct { ushort f0[5]; } T34;
typedef struct { double f0 __attribute__((aligned(128))); } T35;
typedef struct __attribute__((aligned(2))) { T14 f0 __attribute__((packed)); ulong3 f1[3]; } T36;
typedef union { uchar f0; uchar f1; } T37;
typedef struct __attribute__((packed)) { T14 f0; } T38;
typedef union { short4 f0 __attribute__((packed)); double4 f1; double f2; T28 f3[3] __attribute__((packed)); T22 f4[1]; T7 f5[3]; } T39;
typedef union { ulong16 f0 __attribute__((packed)); } T40;
typedef struct __attribute__((aligned(8))) { char f0; T26 f1[2]; char4 f2[2] __attribute__((aligned(16))); ulong4 f3[1]; short f4[33]; } T41;
typedef struct __attribute__((packed)) { short2 f0; T14 f1; long f2; uchar3 f3; } T42;
typedef struct { double8 f0 __attribute__((aligned(16))); char4 f1; char f2[2][1] __attribute__((packed)); } T43;
typedef struct __attribute__((packed)) { T22 f0; char f1[5][5]; } T44;
typedef struct __attribute__((packed)) { uint2 f0[2] __attribute__((packed)); char f1[3][1]; double f2[2]; T43 f3[1][1]; } T45;
typedef struct __attribute__((aligned(1))) { short4 f0[3][5]; uchar4 f1[2][5]; uint f2[1] __attribute__((aligned(32))); } T46;
typedef struct __attribute__((packed)) { long f0[2]; float16 f1; } T47;
typedef struct { T24 f0[33][2]; uchar f1; T45 f2[33]; short f3; } T48;
typedef struct { int8 f0[2]; T15 f1; uint f2[2][3]; short f3; T20 f4 __attribute__((packed)) __attribute__((aligned(32))); } T49;
typedef struct __attribute__((aligned(1))) { uint8 f0; } T50;
typedef union __attribute__((packed)) { short8 f0[2] __attribute__((packed)); char f1[5]; } T51;
typedef struct __attribute__((aligned(1))) { long2 f0; } T52;
typedef union __attribute__((aligned(128))) { uchar3 f0; uint16 f1; ulong8 f2; int f3[3][1]; double f4; T15 f5; } T53;
typedef struct { T43 f0; short8 f1[2] __attribute__((aligned(4))); T4 f2; } T54;
typedef union { T37 f0[33] __attribute__((aligned(16))); int f1[2] __attribute__((aligned(4))); } T55;
typedef struct __attribute__((packed)) { T53 f0 __attribute__((aligned(128))); uint f1; T35 f2; uchar f3[3]; } T56;
typedef struct { long f0[5][2] __attribute__((packed)); T33 f1[5][5]; } T57;
typedef struct { int f0 __attribute__((aligned(8))); ushort4 f1[5][5]; } T58;
typedef struct __attribute__((packed)) { T47 f0[5]; short f1; uchar f2[3] __attribute__((aligned(32))); } T59;
typedef struct { T17 f0[3][1]; uint f1; T57 f2; short8 f3; } T60;
typedef struct { ulong3 f0; ushort f1; uint4 f2; T32 f3[1][5]; } T61;
typedef struct { uchar8 f0[2]; uchar f1[2]; short f2; ulong f3[3][33]; long8 f4; short f5[2] __attribute__((aligned(1))); } T62;
typedef struct __attribute__((aligned(8))) { float f0[1]; } T63;
typedef struct { double8 f0[3][2]; long f1; T3 f2[3]; T11 f3[1]; short2 f4[5]; } T64;
typedef struct { uchar f0[1]; float f1[2]; } T65;
typedef struct { long f0[2] __attribute__((aligned(16))); T45 f1; short f2; short4 f3; } T66;
typedef struct { ushort f0[1]; int2 f1[1][2]; } T67;
typedef struct { ushort f0[5][2]; ulong f1[33][5]; int3 f2[1] __attribute__((aligned(1))); T45 f3[3][5]; char f4; T39 f5[5][1]; } T68;
typedef union __attribute__((aligned(32))) { T3 f0[2]; } T69;
typedef union __attribute__((aligned(32))) { ushort16 f0; ushort f1[2]; int4 f2; } T70;
typedef union __attribute__((packed)) __attribute__((aligned(32))) { T16 f0[5][3]; int f1; T2 f2; } T71;
typedef union { ushort2 f0 __attribute__((aligned(2))); uint4 f1[3]; } T72;
typedef struct __attribute__((aligned(16))) { uint f0; ulong f1[2]; } T73;
typedef struct { T35 f0; short f1[5]; char f2; double2 f3[33][3] __attribute__((packed)); T22 f4[3][3]; } T74;
typedef union { T13 f0[2] __attribute__((packed)); T71 f1[33]; uchar f2; uint3 f3[3][3] __attribute__((aligned(64))); } T75;
typedef union { float2 f0; } T76;
typedef struct { float8 f0; } T77;
typedef struct { long f0; } T78;
typedef struct __attribute__((aligned(32))) { short f0 __attribute__((packed)); double16 f1[3]; T78 f2; T39 f3[2] __attribute__((aligned(16))); T43 f4[2] __attribute__((packed)); } T79;
typedef union { uchar f0; short4 f1[2]; ulong f2[5] __attribute__((packed)); } T80;
typedef struct __attribute__((aligned(1))) { char4 f0; int3 f1[2][2]; } T81;
typedef struct __attribute__((aligned(64))) { short f0; ulong3 f1[2][1]; ushort f2[3][5]; } T82;
typedef struct __attribute__((packed)) { float f0; T78 f1; T17 f2; T81 f3[3][1]; } T83;
typedef struct __attribute__((aligned(32))) { ushort8 f0 __attribute__((packed)); char f1; T69 f2; } T84;
typedef struct __attribute__((aligned(64))) { T62 f0[2][1]; long f1[2]; uint4 f2 __attribute__((aligned(32))); } T85;
typedef struct { ulong2 f0; ushort f1; T74 f2; } T86;
typedef struct __attribute__((packed)) { short f0[33]; } T87;
typedef struct { T45 f0[3][2]; float f1; int f2[1][3]; int4 f3; ulong8 f4[33]; } T88;
typedef struct __attribute__((packed)) __attribute__((aligned(4))) { long f0[2]; T69 f1; ushort2 f2; uint f3[2][3]; uchar f4[1]; short2 f5[2][1]; } T89;
typedef struct { int8 f0; } T90;
typedef struct { double16 f0; T20 f1; float8 f2; uint f3; } T91;
typedef struct __attribute__((aligned(128))) { ushort2 f0; short2 f1[2]; } T92;
typedef struct { float f0[33]; short f1[3]; char4 f2[5]; short f3[5][2]; } T93;
typedef struct { double f0[33][5] __attribute__((aligned(8))); T42 f1[2] __attribute__((aligned(4))); T50 f2[5][33]; short f3[3]; T19 f4[5]; } T94;
typedef union __attribute__((packed)) __attribute__((aligned(1))) { float f0; uchar f1 __attribute__((aligned(128))); ushort f2[2][33]; double f3; uint f4[33]; int f5[5]; } T95;
typedef struct __attribute__((aligned(16))) { uchar f0; double16 f1; char2 f2[33]; ulong f3[2][33]; } T96;
typedef union { double16 f0[5][1]; int f1[33]; char f2[5]; } T97;
typedef struct { double4 f0[5][2]; double4 f1; uchar f2; short f3; ushort f4; T43 f5; } T98;
typedef struct __attribute__((aligned(32))) { char4 f0[3][3] __attribute__((aligned(2))); char16 f1; uint3 f2; T76 f3[33]; } T99;
typedef struct { T17 f0; uchar f1[3] __attribute__((aligned(8))); short f2[1][5] __attribute__((packed)); uchar3 f3[33][1]; } T100;
typedef struct __attribute__((aligned(1))) { uint f0; float2 f1 __attribute__((packed)); } T101;
typedef struct { char4 f0[33]; ushort f1 __attribute__((aligned(4))); T42 f2 __attribute__((packed)); } T102;
typedef struct { double3 f0; ulong f1; } T103;
typedef struct { T32 f0; T44 f1[5]; } T104;
typedef struct { T34 f0; char4 f1[2]; char3 f2 __attribute__((packed)); long f3[1][3]; char2 f4[33][5] __attribute__((aligned(4))); } T105;
typedef struct { ushort f0; double f1; } T106;
typedef union { T33 f0[5]; } T107;
typedef struct __attribute__((aligned(32))) { uint f0; double16 f1; float2 f2[3]; uchar f3; ulong16 f4; short f5; } T108;
typedef struct { double f0; char f1 __attribute__((aligned(128))); T14 f2[2]; ulong3 f3; T47 f4[5][5]; float f5; } T109;
typedef union { uint3 f0[5]; } T110;
typedef struct { long3 f0; } T111;
typedef struct { T42 f0; double f1; long16 f2; uint2 f3[33]; } T112;
typedef struct __attribute__((packed)) { float f0 __attribute__((packed)); int f1[2]; int f2; uint3 f3; ushort16 f4[3]; int f5 __attribute__((aligned(64))); } T113;
typedef struct __attribute__((packed)) { ushort f0; T13 f1[2][2]; T16 f2; } T114;
typedef struct __attribute__((packed)) { uint f0[1]; long16 f1; double2 f2; ulong2 f3[2]; ushort f4[3]; ushort4 f5; } T115;
typedef struct { int f0[2]; ushort4 f1[3]; ulong f2; uchar f3 __attribute__((packed)); long f4; long3 f5 __attribute__((aligned(4))); } T116;
typedef struct __attribute__((aligned(1))) { T27 f0; } T117;
typedef union __attribute__((aligned(128))) { T62 f0; float8 f1; } T118;
typedef struct { double f0[1]; long4 f1[1]; ulong f2[3][5] __attribute__((aligned(8))); T96 f3[1]; ulong2 f4[2][33]; char f5; } T119;
typedef struct { uint2 f0 __attribute__((packed)) __attribute__((aligned(1))); float f1; long f2; T55 f3; T105 f4; uchar3 f5[5]; } T120;
typedef struct __attribute__((packed)) { float4 f0; } T121;
typedef struct { uint16 f0[1] __attribute__((aligned(32))); short f1 __attribute__((packed)); uchar3 f2; short3 f3[33][2]; T1 f4; char f5 __attribute__((aligned(16))); } T122;
typedef struct { double f0; T51 f1[3]; int f2[5]; uint4 f3[3]; } T123;
typedef struct { T53 f0; ushort8 f1[1][2]; char8 f2[3] __attribute__((packed)); T105 f3[1]; int f4; char f5[1]; } T124;
typedef struct { ushort f0[33][1] __attribute__((packed)); ushort f1[33]; short2 f2; T87 f3; T82 f4[5][2] __attribute__((aligned(2))); } T125;
typedef struct { uchar f0[2][33]; T123 f1; long f2; long f3[33][33]; double f4; } T126;
typedef union { uint16 f0; long f1; int16 f2; long f3; } T127;
typedef union __attribute__((packed)) { short2 f0; } T128;
typedef union { int f0; char f1[3]; char2 f2; int f3[33]; T121 f4; T81 f5; } T129;
typedef struct __attribute__((aligned(32))) { T46 f0[3]; uchar8 f1[2][1]; uint f2; T44 f3[33]; } T130;
typedef struct { T9 f0; ushort f1; char8 f2; ushort f3; T15 f4; uint2 f5 __attribute__((aligned(32))); } T131;
typedef struct __attribute__((packed)) { T109 f0[1]; double3 f1; T17 f2; ulong f3; } T132;
typedef union __attribute__((aligned(4))) { float f0; uchar f1[2][33]; T117 f2[5]; T53 f3; } T133;
typedef struct { long f0[33]; char16 f1; T37 f2[5]; char f3[1]; ushort f4; } T134;
typedef struct { T39 f0[3][3] __attribute__((aligned(1))); int f1 __attribute__((aligned(8))); } T135;
typedef struct __attribute__((packed)) { ushort f0[33][2]; T53 f1 __attribute__((packed)); float3 f2[33][5]; double f3; } T136;
typedef struct { T26 f0; } T137;
typedef union { T11 f0 __attribute__((aligned(64))); T63 f1[5][5]; T98 f2; T31 f3[3] __attribute__((aligned(64))); } T138;
typedef union { short f0[3]; uchar3 f1; uchar4 f2 __attribute__((aligned(2))); uint f3 __attribute__((packed)); uchar4 f4[1]; T35 f5 __attribute__((packed)); } T139;
typedef struct __attribute__((packed)) __attribute__((aligned(1))) { long4 f0[3][5] __attribute__((packed)); } T140;
typedef struct __attribute__((packed)) { ulong16 f0; T95 f1; short f2; int4 f3[33]; } T141;
typedef struct { T16 f0[3][1]; } T142;
typedef struct __attribute__((packed)) { int f0; double f1; uint f2; int f3; double2 f4[33]; uint f5[2][2]; } T143;
typedef struct { short3 f0[5][3]; int f1 __attribute__((aligned(2))); T98 f2 __attribute__((aligned(1))); int8 f3[5][3]; double f4[5][1]; long f5[5]; } T144;
typedef struct { char4 f0; T92 f1; T50 f2; int3 f3[3]; } T145;
typedef union { T24 f0; T110 f1[1] __attribute__((packed)); char f2 __attribute__((packed)); char16 f3; } T146;
typedef struct { T145 f0; T32 f1; float3 f2; uint3 f3; } T147;
typedef struct { char8 f0; ulong8 f1; uchar f2; uint16 f3[1]; float f4[2]; } T148;
typedef struct { ushort4 f0 __attribute__((aligned(32))); uchar f1; } T149;

#define SIZE(T) *next++ = sizeof(T);
#define OFFSET(T, field) *next++ = (__global char *)&((__global T *)out)->field - (__global char *)out;

__kernel void measure(__global uint *out)
{
    __global uint *next = out;
    SIZE(T0) OFFSET(T0, f0) OFFSET(T0, f1) OFFSET(T0, f2) OFFSET(T0, f3)
    SIZE(T1) OFFSET(T1, f0) OFFSET(T1, f1) OFFSET(T1, f2) OFFSET(T1, f3) OFFSET(T1, f4)
    SIZE(T2) OFFSET(T2, f0) OFFSET(T2, f1)
    SIZE(T3) OFFSET(T3, f0)
    SIZE(T4) OFFSET(T4, f0) OFFSET(T4, f1) OFFSET(T4, f2) OFFSET(T4, f3) OFFSET(T4, f4)
    SIZE(T5) OFFSET(T5, f0) OFFSET(T5, f1)
    SIZE(T6)
    SIZE(T7) OFFSET(T7, f0)
    SIZE(T8)
    SIZE(T9) OFFSET(T9, f0) OFFSET(T9, f1)
    SIZE(T10) OFFSET(T10, f0) OFFSET(T10, f1) OFFSET(T10, f2) OFFSET(T10, f3) OFFSET(T10, f4)
    SIZE(T11)
    SIZE(T12)
    SIZE(T13) OFFSET(T13, f0) OFFSET(T13, f1) OFFSET(T13, f2) OFFSET(T13, f3) OFFSET(T13, f4)
    SIZE(T14) OFFSET(T14, f0) OFFSET(T14, f1)
    SIZE(T15) OFFSET(T15, f0) OFFSET(T15, f1) OFFSET(T15, f2) OFFSET(T15, f3)
    SIZE(T16)
    SIZE(T17)
    SIZE(T18) OFFSET(T18, f0) OFFSET(T18, f1) OFFSET(T18, f2) OFFSET(T18, f3)
    SIZE(T19) OFFSET(T19, f0) OFFSET(T19, f1)
    SIZE(T20) OFFSET(T20, f0)
    SIZE(T21)
    SIZE(T22) OFFSET(T22, f0) OFFSET(T22, f1) OFFSET(T22, f2)
    SIZE(T23) OFFSET(T23, f0) OFFSET(T23, f1) OFFSET(T23, f2) OFFSET(T23, f3)
    SIZE(T24) OFFSET(T24, f0) OFFSET(T24, f1) OFFSET(T24, f2) OFFSET(T24, f3)
    SIZE(T25) OFFSET(T25, f0) OFFSET(T25, f1) OFFSET(T25, f2) OFFSET(T25, f3) OFFSET(T25, f4)
    SIZE(T26) OFFSET(T26, f0) OFFSET(T26, f1) OFFSET(T26, f2)
    SIZE(T27)
    SIZE(T28) OFFSET(T28, f0) OFFSET(T28, f1) OFFSET(T28, f2)
    SIZE(T29) OFFSET(T29, f0) OFFSET(T29, f1) OFFSET(T29, f2) OFFSET(T29, f3) OFFSET(T29, f4)
    SIZE(T30)
    SIZE(T31) OFFSET(T31, f0) OFFSET(T31, f1) OFFSET(T31, f2) OFFSET(T31, f3) OFFSET(T31, f4)
    SIZE(T32) OFFSET(T32, f0) OFFSET(T32, f1) OFFSET(T32, f2) OFFSET(T32, f3)
    SIZE(T33) OFFSET(T33, f0) OFFSET(T33, f1) OFFSET(T33, f2)
    SIZE(T34) OFFSET(T34, f0)
    SIZE(T35) OFFSET(T35, f0)
    SIZE(T36) OFFSET(T36, f0) OFFSET(T36, f1)
    SIZE(T37)
    SIZE(T38) OFFSET(T38, f0)
    SIZE(T39)
    SIZE(T40)
    SIZE(T41) OFFSET(T41, f0) OFFSET(T41, f1) OFFSET(T41, f2) OFFSET(T41, f3) OFFSET(T41, f4)
    SIZE(T42) OFFSET(T42, f0) OFFSET(T42, f1) OFFSET(T42, f2) OFFSET(T42, f3)
    SIZE(T43) OFFSET(T43, f0) OFFSET(T43, f1) OFFSET(T43, f2)
    SIZE(T44) OFFSET(T44, f0) OFFSET(T44, f1)
    SIZE(T45) OFFSET(T45, f0) OFFSET(T45, f1) OFFSET(T45, f2) OFFSET(T45, f3)
    SIZE(T46) OFFSET(T46, f0) OFFSET(T46, f1) OFFSET(T46, f2)
    SIZE(T47) OFFSET(T47, f0) OFFSET(T47, f1)
    SIZE(T48) OFFSET(T48, f0) OFFSET(T48, f1) OFFSET(T48, f2) OFFSET(T48, f3)
    SIZE(T49) OFFSET(T49, f0) OFFSET(T49, f1) OFFSET(T49, f2) OFFSET(T49, f3) OFFSET(T49, f4)
    SIZE(T50) OFFSET(T50, f0)
    SIZE(T51)
    SIZE(T52) OFFSET(T52, f0)
    SIZE(T53)
    SIZE(T54) OFFSET(T54, f0) OFFSET(T54, f1) OFFSET(T54, f2)
    SIZE(T55)
    SIZE(T56) OFFSET(T56, f0) OFFSET(T56, f1) OFFSET(T56, f2) OFFSET(T56, f3)
    SIZE(T57) OFFSET(T57, f0) OFFSET(T57, f1)
    SIZE(T58) OFFSET(T58, f0) OFFSET(T58, f1)
    SIZE(T59) OFFSET(T59, f0) OFFSET(T59, f1) OFFSET(T59, f2)
    SIZE(T60) OFFSET(T60, f0) OFFSET(T60, f1) OFFSET(T60, f2) OFFSET(T60, f3)
    SIZE(T61) OFFSET(T61, f0) OFFSET(T61, f1) OFFSET(T61, f2) OFFSET(T61, f3)
    SIZE(T62) OFFSET(T62, f0) OFFSET(T62, f1) OFFSET(T62, f2) OFFSET(T62, f3) OFFSET(T62, f4) OFFSET(T62, f5)
    SIZE(T63) OFFSET(T63, f0)
    SIZE(T64) OFFSET(T64, f0) OFFSET(T64, f1) OFFSET(T64, f2) OFFSET(T64, f3) OFFSET(T64, f4)
    SIZE(T65) OFFSET(T65, f0) OFFSET(T65, f1)
    SIZE(T66) OFFSET(T66, f0) OFFSET(T66, f1) OFFSET(T66, f2) OFFSET(T66, f3)
    SIZE(T67) OFFSET(T67, f0) OFFSET(T67, f1)
    SIZE(T68) OFFSET(T68, f0) OFFSET(T68, f1) OFFSET(T68, f2) OFFSET(T68, f3) OFFSET(T68, f4) OFFSET(T68, f5)
    SIZE(T69)
    SIZE(T70)
    SIZE(T71)
    SIZE(T72)
    SIZE(T73) OFFSET(T73, f0) OFFSET(T73, f1)
    SIZE(T74) OFFSET(T74, f0) OFFSET(T74, f1) OFFSET(T74, f2) OFFSET(T74, f3) OFFSET(T74, f4)
    SIZE(T75)
    SIZE(T76)
    SIZE(T77) OFFSET(T77, f0)
    SIZE(T78) OFFSET(T78, f0)
    SIZE(T79) OFFSET(T79, f0) OFFSET(T79, f1) OFFSET(T79, f2) OFFSET(T79, f3) OFFSET(T79, f4)
    SIZE(T80)
    SIZE(T81) OFFSET(T81, f0) OFFSET(T81, f1)
    SIZE(T82) OFFSET(T82, f0) OFFSET(T82, f1) OFFSET(T82, f2)
    SIZE(T83) OFFSET(T83, f0) OFFSET(T83, f1) OFFSET(T83, f2) OFFSET(T83, f3)
    SIZE(T84) OFFSET(T84, f0) OFFSET(T84, f1) OFFSET(T84, f2)
    SIZE(T85) OFFSET(T85, f0) OFFSET(T85, f1) OFFSET(T85, f2)
    SIZE(T86) OFFSET(T86, f0) OFFSET(T86, f1) OFFSET(T86, f2)
    SIZE(T87) OFFSET(T87, f0)
    SIZE(T88) OFFSET(T88, f0) OFFSET(T88, f1) OFFSET(T88, f2) OFFSET(T88, f3) OFFSET(T88, f4)
    SIZE(T89) OFFSET(T89, f0) OFFSET(T89, f1) OFFSET(T89, f2) OFFSET(T89, f3) OFFSET(T89, f4) OFFSET(T89, f5)
    SIZE(T90) OFFSET(T90, f0)
    SIZE(T91) OFFSET(T91, f0) OFFSET(T91, f1) OFFSET(T91, f2) OFFSET(T91, f3)
    SIZE(T92) OFFSET(T92, f0) OFFSET(T92, f1)
    SIZE(T93) OFFSET(T93, f0) OFFSET(T93, f1) OFFSET(T93, f2) OFFSET(T93, f3)
    SIZE(T94) OFFSET(T94, f0) OFFSET(T94, f1) OFFSET(T94, f2) OFFSET(T94, f3) OFFSET(T94, f4)
    SIZE(T95)
    SIZE(T96) OFFSET(T96, f0) OFFSET(T96, f1) OFFSET(T96, f2) OFFSET(T96, f3)
    SIZE(T97)
    SIZE(T98) OFFSET(T98, f0) OFFSET(T98, f1) OFFSET(T98, f2) OFFSET(T98, f3) OFFSET(T98, f4) OFFSET(T98, f5)
    SIZE(T99) OFFSET(T99, f0) OFFSET(T99, f1) OFFSET(T99, f2) OFFSET(T99, f3)
    SIZE(T100) OFFSET(T100, f0) OFFSET(T100, f1) OFFSET(T100, f2) OFFSET(T100, f3)
    SIZE(T101) OFFSET(T101, f0) OFFSET(T101, f1)
    SIZE(T102) OFFSET(T102, f0) OFFSET(T102, f1) OFFSET(T102, f2)
    SIZE(T103) OFFSET(T103, f0) OFFSET(T103, f1)
    SIZE(T104) OFFSET(T104, f0) OFFSET(T104, f1)
    SIZE(T105) OFFSET(T105, f0) OFFSET(T105, f1) OFFSET(T105, f2) OFFSET(T105, f3) OFFSET(T105, f4)
    SIZE(T106) OFFSET(T106, f0) OFFSET(T106, f1)
    SIZE(T107)
    SIZE(T108) OFFSET(T108, f0) OFFSET(T108, f1) OFFSET(T108, f2) OFFSET(T108, f3) OFFSET(T108, f4) OFFSET(T108, f5)
    SIZE(T109) OFFSET(T109, f0) OFFSET(T109, f1) OFFSET(T109, f2) OFFSET(T109, f3) OFFSET(T109, f4) OFFSET(T109, f5)
    SIZE(T110)
    SIZE(T111) OFFSET(T111, f0)
    SIZE(T112) OFFSET(T112, f0) OFFSET(T112, f1) OFFSET(T112, f2) OFFSET(T112, f3)
    SIZE(T113) OFFSET(T113, f0) OFFSET(T113, f1) OFFSET(T113, f2) OFFSET(T113, f3) OFFSET(T113, f4) OFFSET(T113, f5)
    SIZE(T114) OFFSET(T114, f0) OFFSET(T114, f1) OFFSET(T114, f2)
    SIZE(T115) OFFSET(T115, f0) OFFSET(T115, f1) OFFSET(T115, f2) OFFSET(T115, f3) OFFSET(T115, f4) OFFSET(T115, f5)
    SIZE(T116) OFFSET(T116, f0) OFFSET(T116, f1) OFFSET(T116, f2) OFFSET(T116, f3) OFFSET(T116, f4) OFFSET(T116, f5)
    SIZE(T117) OFFSET(T117, f0)
    SIZE(T118)
    SIZE(T119) OFFSET(T119, f0) OFFSET(T119, f1) OFFSET(T119, f2) OFFSET(T119, f3) OFFSET(T119, f4) OFFSET(T119, f5)
    SIZE(T120) OFFSET(T120, f0) OFFSET(T120, f1) OFFSET(T120, f2) OFFSET(T120, f3) OFFSET(T120, f4) OFFSET(T120, f5)
    SIZE(T121) OFFSET(T121, f0)
    SIZE(T122) OFFSET(T122, f0) OFFSET(T122, f1) OFFSET(T122, f2) OFFSET(T122, f3) OFFSET(T122, f4) OFFSET(T122, f5)
    SIZE(T123) OFFSET(T123, f0) OFFSET(T123, f1) OFFSET(T123, f2) OFFSET(T123, f3)
    SIZE(T124) OFFSET(T124, f0) OFFSET(T124, f1) OFFSET(T124, f2) OFFSET(T124, f3) OFFSET(T124, f4) OFFSET(T124, f5)
    SIZE(T125) OFFSET(T125, f0) OFFSET(T125, f1) OFFSET(T125, f2) OFFSET(T125, f3) OFFSET(T125, f4)
    SIZE(T126) OFFSET(T126, f0) OFFSET(T126, f1) OFFSET(T126, f2) OFFSET(T126, f3) OFFSET(T126, f4)
    SIZE(T127)
    SIZE(T128)
    SIZE(T129)
    SIZE(T130) OFFSET(T130, f0) OFFSET(T130, f1) OFFSET(T130, f2) OFFSET(T130, f3)
    SIZE(T131) OFFSET(T131, f0) OFFSET(T131, f1) OFFSET(T131, f2) OFFSET(T131, f3) OFFSET(T131, f4) OFFSET(T131, f5)
    SIZE(T132) OFFSET(T132, f0) OFFSET(T132, f1) OFFSET(T132, f2) OFFSET(T132, f3)
    SIZE(T133)
    SIZE(T134) OFFSET(T134, f0) OFFSET(T134, f1) OFFSET(T134, f2) OFFSET(T134, f3) OFFSET(T134, f4)
    SIZE(T135) OFFSET(T135, f0) OFFSET(T135, f1)
    SIZE(T136) OFFSET(T136, f0) OFFSET(T136, f1) OFFSET(T136, f2) OFFSET(T136, f3)
    SIZE(T137) OFFSET(T137, f0)
    SIZE(T138)
    SIZE(T139)
    SIZE(T140) OFFSET(T140, f0)
    SIZE(T141) OFFSET(T141, f0) OFFSET(T141, f1) OFFSET(T141, f2) OFFSET(T141, f3)
    SIZE(T142) OFFSET(T142, f0)
    SIZE(T143) OFFSET(T143, f0) OFFSET(T143, f1) OFFSET(T143, f2) OFFSET(T143, f3) OFFSET(T143, f4) OFFSET(T143, f5)
    SIZE(T144) OFFSET(T144, f0) OFFSET(T144, f1) OFFSET(T144, f2) OFFSET(T144, f3) OFFSET(T144, f4) OFFSET(T144, f5)
    SIZE(T145) OFFSET(T145, f0) OFFSET(T145, f1) OFFSET(T145, f2) OFFSET(T145, f3)
    SIZE(T146)
    SIZE(T147) OFFSET(T147, f0) OFFSET(T147, f1) OFFSET(T147, f2) OFFSET(T147, f3)
    SIZE(T148) OFFSET(T148, f0) OFFSET(T148, f1) OFFSET(T148, f2) OFFSET(T148, f3) OFFSET(T148, f4)
    SIZE(T149) OFFSET(T149, f0) OFFSET(T149, f1)
}
