// Written by scripts/math_fits.py.
#pragma once

#include "pair.h"

namespace __heddle::math {

template <class Fp> struct Fits;

template <> struct Fits<float> {
  static HEDDLE_MATH Pair<float> ln2() { return {6.93147182e-01f, -1.90465421e-09f}; }
  static HEDDLE_MATH Pair<float> ln10() { return {2.30258512e+00f, -3.19754356e-08f}; }
  static HEDDLE_MATH Pair<float> log2e() { return {1.44269502e+00f, 1.92596303e-08f}; }
  static HEDDLE_MATH Pair<float> log10e() { return {4.34294492e-01f, -1.01030500e-08f}; }
  static HEDDLE_MATH Pair<float> pi() { return {3.14159274e+00f, -8.74227766e-08f}; }
  static HEDDLE_MATH Pair<float> halfPi() { return {1.57079637e+00f, -4.37113883e-08f}; }
  static HEDDLE_MATH Pair<float> halfPiRest() { return {-1.71512451e-15f, 1.05629990e-23f}; }
  static HEDDLE_MATH Pair<float> twoThirds() { return {6.66666687e-01f, -1.98682155e-08f}; }
  static HEDDLE_MATH Pair<float> sqrtHalf() { return {7.07106769e-01f, 1.21016175e-08f}; }
  static HEDDLE_MATH Pair<float> halfSqrtPi() { return {8.86226952e-01f, -2.66231996e-08f}; }
  static HEDDLE_MATH Pair<float> lgammaSlope() { return {4.22784328e-01f, 6.63777389e-09f}; }
  static HEDDLE_MATH Pair<float> stirlingOffset() { return {4.18938547e-01f, -1.41681449e-08f}; }
  static HEDDLE_MATH float expTail(float x) {
    return polynomial(x, 5.00000000e-01f, 1.66666672e-01f, 4.16664556e-02f, 8.33329745e-03f,
                      1.39345345e-03f, 1.99004309e-04f);
  }
  static HEDDLE_MATH float logTail(float x) {
    return polynomial(x, 6.66666865e-01f, 3.99886996e-01f, 2.95832127e-01f);
  }
  static HEDDLE_MATH float logFineTail(float x) {
    return polynomial(x, 4.00000006e-01f, 2.85715342e-01f, 2.22046554e-01f, 1.91232145e-01f);
  }
  static HEDDLE_MATH float sinTail(float x) {
    return polynomial(x, -1.66666672e-01f, 8.33333191e-03f, -1.98400361e-04f, 2.72434477e-06f);
  }
  static HEDDLE_MATH float cosTail(float x) {
    return polynomial(x, 4.16666642e-02f, -1.38882780e-03f, 2.45426145e-05f);
  }
  static HEDDLE_MATH float atanTail(float x) {
    return polynomial(x, -3.33333313e-01f, 1.99997663e-01f, -1.42791107e-01f, 1.10379942e-01f,
                      -8.67317095e-02f, 6.28436059e-02f, -3.62701751e-02f, 1.37502840e-02f,
                      -2.44703121e-03f);
  }
  static HEDDLE_MATH float asinTail(float x) {
    return polynomial(x, 1.66666657e-01f, 7.50009865e-02f, 4.45980318e-02f, 3.11161559e-02f,
                      1.70778595e-02f, 3.38057466e-02f);
  }
  static HEDDLE_MATH float erfTail(float x) {
    return polynomial(x, 1.28379166e-01f, -3.76126260e-01f, 1.12835974e-01f, -2.68543288e-02f,
                      5.18931216e-03f, -8.01885501e-04f, 7.88249745e-05f);
  }
  static HEDDLE_MATH float erfcxTail(float x) {
    return polynomial(x, 2.53008068e-01f, -3.88629168e-01f, 3.41066509e-01f, -2.11421862e-01f,
                      9.21523571e-02f, -2.38387231e-02f, 5.05723801e-05f, 2.45525921e-03f,
                      -5.32785722e-04f, -2.00382579e-04f, 6.57091732e-05f, 1.40427437e-05f);
  }
  static HEDDLE_MATH float erfinvTail(float x) {
    return polynomial(x, 2.32013658e-01f, 1.27557799e-01f, 8.64603370e-02f, 6.69518486e-02f,
                      3.00230980e-02f, 1.76472068e-01f, -4.51798171e-01f, 1.08966708e+00f,
                      -1.24680531e+00f, 7.09987998e-01f);
  }
  static HEDDLE_MATH float erfcinvGuess(float x) {
    return polynomial(x, 1.00097823e+00f, -3.08741014e-02f, 2.82843143e-01f, -1.28200150e+00f,
                      6.67673647e-01f);
  }
  static HEDDLE_MATH float lgammaTail(float x) {
    return polynomial(x, 3.22467029e-01f, -6.73522949e-02f, 2.05812436e-02f, -7.38592306e-03f,
                      2.88193021e-03f, -1.18746550e-03f, 5.63253590e-04f, -2.50606157e-04f);
  }
  static HEDDLE_MATH float stirlingTail(float x) {
    return polynomial(x, 8.33333209e-02f, -2.76989629e-03f);
  }
};

template <> struct Fits<double> {
  static HEDDLE_MATH Pair<double> ln2() { return {0.6931471805599453, 2.3190468138462996e-17}; }
  static HEDDLE_MATH Pair<double> ln10() { return {2.302585092994046, -2.1707562233822494e-16}; }
  static HEDDLE_MATH Pair<double> log2e() { return {1.4426950408889634, 2.0355273740931033e-17}; }
  static HEDDLE_MATH Pair<double> log10e() { return {0.4342944819032518, 1.098319650216765e-17}; }
  static HEDDLE_MATH Pair<double> pi() { return {3.141592653589793, 1.2246467991473532e-16}; }
  static HEDDLE_MATH Pair<double> halfPi() { return {1.5707963267948966, 6.123233995736766e-17}; }
  static HEDDLE_MATH Pair<double> halfPiRest() {
    return {-1.4973849048591698e-33, 5.562271104311117e-50};
  }
  static HEDDLE_MATH Pair<double> twoThirds() {
    return {0.6666666666666666, 3.700743415417188e-17};
  }
  static HEDDLE_MATH Pair<double> sqrtHalf() {
    return {0.7071067811865476, -4.833646656726457e-17};
  }
  static HEDDLE_MATH Pair<double> halfSqrtPi() {
    return {0.886226925452758, -3.8332932499128993e-17};
  }
  static HEDDLE_MATH Pair<double> lgammaSlope() {
    return {0.42278433509846713, 4.942915152430645e-18};
  }
  static HEDDLE_MATH Pair<double> stirlingOffset() {
    return {0.4189385332046727, 1.6728209650585413e-17};
  }
  static HEDDLE_MATH double expTail(double x) {
    return polynomial(x, 0.5, 0.1666666666666667, 0.04166666666666668, 0.008333333333325551,
                      0.0013888888888878277, 0.00019841269876842176, 2.480158733854189e-05,
                      2.7557252861387166e-06, 2.7557261054133115e-07, 2.5106263269311678e-08,
                      2.0918952794979583e-09);
  }
  static HEDDLE_MATH double logTail(double x) {
    return polynomial(x, 0.666666666666667, 0.39999999999897684, 0.2857142862677037,
                      0.2222221100883431, 0.18182898079840507, 0.15331430055741951,
                      0.1461998992141016);
  }
  static HEDDLE_MATH double logFineTail(double x) {
    return polynomial(x, 0.4, 0.2857142857142938, 0.2222222222164651, 0.181818183374632,
                      0.1538459474614216, 0.13334816240995487, 0.11705932168267183,
                      0.11726313747556957);
  }
  static HEDDLE_MATH double sinTail(double x) {
    return polynomial(x, -0.16666666666666663, 0.008333333333330684, -0.00019841269836363466,
                      2.755731589968858e-06, -2.5051089997541797e-08, 1.59151452969427e-10);
  }
  static HEDDLE_MATH double cosTail(double x) {
    return polynomial(x, 0.041666666666666664, -0.0013888888888887233, 2.4801587298518423e-05,
                      -2.7557317144778814e-07, 2.087612008132493e-09, -1.1380765161616514e-11);
  }
  static HEDDLE_MATH double atanTail(double x) {
    return polynomial(x, -0.3333333333333333, 0.1999999999999784, -0.14285714285420378,
                      0.11111111095189265, -0.09090908632998367, 0.07692299608538965,
                      -0.06666571116309021, 0.05881552238667051, -0.05258206977515918,
                      0.04738648786275643, -0.04262985730644524, 0.037553839957608456,
                      -0.031379046544951064, 0.023831884941536995, -0.015671636995656543,
                      0.008471897649490865, -0.003552058629716547, 0.0010705283915803199,
                      -0.0002047228449238937, 1.8560948007510396e-05);
  }
  static HEDDLE_MATH double asinTail(double x) {
    return polynomial(x, 0.16666666666666669, 0.0749999999999834, 0.04464285714653523,
                      0.03038194412500875, 0.022372173467043486, 0.017352380709839098,
                      0.01397138708310213, 0.011477517005507167, 0.01033337215296726,
                      0.005413184483715509, 0.01751883397953867, -0.015032162599250314,
                      0.028878362746452394);
  }
  static HEDDLE_MATH double erfTail(double x) {
    return polynomial(x, 0.12837916709551256, -0.37612638903183543, 0.1128379167094513,
                      -0.026866170643256995, 0.005223977607269946, -0.0008548325982543225,
                      0.00012055295112667001, -1.4924740785377576e-05, 1.6447471190594618e-06,
                      -1.6208829856810202e-07, 1.3721520406351094e-08, -7.798543850549947e-10);
  }
  static HEDDLE_MATH double erfcxTail(double x) {
    return polynomial(x, 0.25300805826972966, -0.3886291643943106, 0.3410668700408603,
                      -0.21142171133811868, 0.09214804792278758, -0.023840020578229582,
                      6.95056600264739e-05, 0.0024598861478376637, -0.0005711957928892651,
                      -0.00020863641412640946, 0.00010347663794188368, 2.1622394739862648e-05,
                      -1.6672993986701266e-05, -3.426547465030789e-06, 2.6952348534304983e-06,
                      7.749628893663798e-07, -4.184349533825192e-07, -1.9497030709810344e-07,
                      5.369160013408846e-08, 4.500478851279512e-08, -3.4088135815598936e-09,
                      -7.930506576222701e-09, -4.897403923153722e-10, 7.583211967113516e-10,
                      1.148276074621727e-10);
  }
  static HEDDLE_MATH double erfinvTail(double x) {
    return polynomial(
        x, 0.2320136665346545, 0.12755617530561608, 0.08655212923644189, 0.0649596183160918,
        0.051731248218154, 0.04283794325328639, 0.03643638780059741, 0.0321931091291156,
        0.02166411866494548, 0.08476240191291119, -0.41225613362471986, 2.4898623721990534,
        -11.010274498179387, 38.92046399935293, -108.2875161119399, 236.68686066591175,
        -401.2821162724221, 517.4968208208493, -490.86236876930974, 323.4496885772398,
        -132.55455053272095, 25.58913223746134);
  }
  static HEDDLE_MATH double erfcinvGuess(double x) {
    return polynomial(x, 1.000743056963587, -0.016700377960460092, 0.16433234654881299,
                      -1.0002977635111705, 0.9142287135801308, -2.050289044003122,
                      3.2799864462961836, -2.163292922553868, 0.5080058431247085);
  }
  static HEDDLE_MATH double lgammaTail(double x) {
    return polynomial(x, 0.3224670334241132, -0.0673523010531981, 0.020580808427783367,
                      -0.007385551028671977, 0.002890510330867062, -0.0011927539118440152,
                      0.0005096695196154403, -0.00022315475397498763, 9.945761750759472e-05,
                      -4.492631378269199e-05, 2.0506014693681232e-05, -9.438712042920153e-06,
                      4.382878242297007e-06, -2.043917991404724e-06, 9.242268122125518e-07,
                      -4.324937770830398e-07, 2.7481236484688324e-07, -1.3222786486834336e-07);
  }
  static HEDDLE_MATH double stirlingTail(double x) {
    return polynomial(x, 0.08333333333333333, -0.0027777777777581725, 0.0007936507706513987,
                      -0.00059522820005105, 0.0008398156214316003, -0.0017406028827738737);
  }
};

/// The binary digits of 2/pi, 64 at a time, starting with those before the point.
HEDDLE_MATH unsigned long long twoOverPi(int word) {
  static constexpr unsigned long long words[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  return words[word];
}

} // namespace __heddle::math
