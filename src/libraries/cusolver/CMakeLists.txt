heddle_library(cusolver OUTPUT cusolver SOVERSION 12 OLDER 11 NOT_SUPPORTED 9 DEPENDS heddle_cusparse
  REMOVED cusolverDnGeqrf cusolverDnGeqrf_bufferSize cusolverDnGesvd cusolverDnGesvd_bufferSize
    cusolverDnGetrf cusolverDnGetrf_bufferSize cusolverDnGetrs cusolverDnPotrf
    cusolverDnPotrf_bufferSize cusolverDnPotrs cusolverDnSyevd cusolverDnSyevd_bufferSize
    cusolverDnSyevdx cusolverDnSyevdx_bufferSize)
