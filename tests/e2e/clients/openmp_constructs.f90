! A spread of OpenMP constructs, all used correctly.
module shapes
  implicit none
contains
  real(8) function square(x)
    !$omp declare target
    real(8), intent(in) :: x
    square = x * x
  end function
end module

program constructs
  use shapes
  implicit none
  integer, parameter :: rows = 30, columns = 20
  real(8), allocatable :: grid(:, :)
  real(8) :: total, largest
  integer :: i, j, odd, visits

  allocate(grid(0:rows - 1, columns))
  total = 0
  largest = 0
  odd = 0
  visits = 0
  !$omp target data map(from: grid)
  !$omp target teams distribute parallel do simd collapse(2) num_teams(3)
  do j = 1, columns
    do i = 0, rows - 1
      grid(i, j) = square(real(i + j, 8))
    end do
  end do
  !$omp target teams distribute parallel do num_teams(3) map(odd) &
  !$omp& reduction(+: total) reduction(max: largest)
  do j = 1, columns
    total = total + sum(grid(:, j))
    largest = max(largest, maxval(grid(:, j)))
    !$omp atomic
    odd = odd + mod(j, 2)
  end do
  !$omp end target data

  !$omp target parallel do schedule(dynamic) map(visits)
  do i = 1, 40
    !$omp critical (counting)
    visits = visits + i
    !$omp end critical (counting)
  end do
  print '(5(i0, :, " "))', nint(total), nint(largest), nint(grid(2, 3)), odd, visits
end program
